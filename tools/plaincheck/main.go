// Plaincheck reports the compressed statements that docs/contributing.md rules out, and golangci-lint has no rule for.
//
//	go run ./tools/plaincheck ./...
package main

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/singlechecker"
)

var analyzer = &analysis.Analyzer{Name: "plaincheck", Doc: "one statement does one thing", Run: run}

func main() { singlechecker.Main(analyzer) }

func run(pass *analysis.Pass) (any, error) {
	for _, file := range pass.Files {
		for node := range ast.Preorder(file) {
			if message := check(pass.TypesInfo, node); message != "" {
				pass.Reportf(node.Pos(), "%s", message)
			}
		}
	}
	return nil, nil
}

func check(info *types.Info, node ast.Node) string {
	switch node := node.(type) {
	case *ast.IfStmt:
		if node.Init != nil && !feedsCondition(info, node.Init, node.Cond) {
			return "the condition does not test what stands before it: write two statements"
		}
	case *ast.IndexExpr:
		if literal, ok := node.X.(*ast.CompositeLit); ok && strings.HasPrefix(types.ExprString(literal.Type), "map[bool]") {
			return "a map stands in for a choice: write an if"
		}
	case *ast.CallExpr:
		name := types.ExprString(node.Fun)
		if (name == "cmp.Or" || name == "errors.Join") && isError(info.TypeOf(node)) && sequencesCalls(node.Args) {
			return name + " goes on after a failure: return at the first error"
		}
	}
	return ""
}

// feedsCondition reports whether init is an assignment whose every call, or else whose result, the condition tests.
func feedsCondition(info *types.Info, init ast.Stmt, condition ast.Expr) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return false
	}
	tested := map[string]bool{}
	for node := range ast.Preorder(condition) {
		if expression, ok := node.(ast.Expr); ok {
			tested[types.ExprString(expression)] = true
		}
	}
	count := 0
	for _, target := range assignment.Lhs {
		if tested[types.ExprString(target)] {
			count++
		} else if assignment.Tok != token.DEFINE && isError(info.TypeOf(target)) {
			return false
		}
	}
	if assignment.Tok != token.DEFINE && len(assignment.Rhs) > 1 {
		return count == len(assignment.Lhs)
	}
	return count > 0
}

func isError(t types.Type) bool { return t != nil && t.String() == "error" }

// sequencesCalls reports whether work is done after an argument that may have failed.
func sequencesCalls(arguments []ast.Expr) bool {
	for _, argument := range arguments[1:] {
		if call, ok := argument.(*ast.CallExpr); ok && !alwaysRuns(call) {
			return true
		}
	}
	return false
}

// alwaysRuns is true of cleaning up, and of what only makes or reads an error.
func alwaysRuns(call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	name = strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
	for _, prefix := range []string{"close", "remove", "rollback", "unlock", "wait", "err", "cause", "new"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
