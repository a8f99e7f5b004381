package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return "Examples, for the shell's start-up file:\n\n\teval \"$(copal completion bash)\"\n\tcopal completion fish | source"
}

func (c *completionCommand) Run(line *kong.Context) error {
	var commands, cases, fish []string
	for _, command := range line.Model.Children {
		var names []string
		fish = append(fish, fmt.Sprintf("complete -c copal -n __fish_use_subcommand -f -a %s", command.Name))
		for _, flag := range slices.Concat(command.Flags, line.Model.Flags) {
			rule := fmt.Sprintf("complete -c copal -n '__fish_seen_subcommand_from %s' -l ", command.Name)
			names = append(names, "--"+flag.Name)
			if flag.Tag.Negatable != "" {
				names = append(names, "--no-"+flag.Name)
				fish = append(fish, rule+"no-"+flag.Name)
			}
			rule += flag.Name
			if flag.Enum != "" {
				choices := strings.Join(flag.EnumSlice(), " ")
				cases = append(cases, fmt.Sprintf("'%s --%s '*) words='%s' ;;", command.Name, flag.Name, choices))
				rule += " -x -a '" + choices + "'"
			}
			fish = append(fish, rule)
		}
		commands = append(commands, command.Name)
		cases = append(cases, fmt.Sprintf("'%s '*' -'*) words='%s' ;;", command.Name, strings.Join(names, " ")))
	}
	switch c.Shell {
	case "fish":
		_, err := fmt.Println(strings.Join(fish, "\n"))
		return err
	case "zsh":
		fmt.Println("autoload -U compinit bashcompinit && compinit && bashcompinit")
	}
	_, err := fmt.Printf(bashCompletion, strings.Join(cases, "\n\t"), strings.Join(commands, " "))
	return err
}

const bashCompletion = `_copal() {
	local words='' typed=${COMP_WORDS[COMP_CWORD]}
	case "${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD-1]} $typed" in
	%s
	esac
	[ "$COMP_CWORD" = 1 ] && words='%s'
	COMPREPLY=($(compgen -W "$words" -- "$typed"))
}
complete -o default -F _copal copal
`
