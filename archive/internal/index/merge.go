package index

import "iter"

// Merge joins sequences that are each sorted by compare. An error is the last thing yielded.
func Merge(sorted []iter.Seq2[*Row, error], compare func(a, b *Row) int) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		heads := make([]*Row, len(sorted))
		pulls := make([]func() (*Row, error, bool), len(sorted))
		for i, rows := range sorted {
			next, stop := iter.Pull2(rows)
			defer stop()
			pulls[i] = next
		}
		for {
			first := -1
			for i, pull := range pulls {
				var err error
				if heads[i] == nil {
					heads[i], err, _ = pull()
				}
				if err != nil {
					yield(nil, err)
					return
				}
				if heads[i] != nil && (first < 0 || compare(heads[i], heads[first]) < 0) {
					first = i
				}
			}
			if first < 0 || !yield(heads[first], nil) {
				return
			}
			heads[first] = nil
		}
	}
}
