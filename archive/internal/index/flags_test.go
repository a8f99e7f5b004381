package index

import (
	"fmt"
	"testing"
)

func TestSQLConditionsMatchTheFlags(t *testing.T) {
	for flag, condition := range map[Flags]string{
		IsOriginal: SQLIsOriginal, IsPage: SQLIsPage, IsChunked: SQLIsChunked,
		IsViewerIncompatible: SQLIsViewerIncompatible, IsEmbedded: SQLIsEmbedded, IsNotModified: SQLIsNotModified,
	} {
		if want := fmt.Sprintf("traits&%d", flag); condition != want {
			t.Errorf("got %s, want %s", condition, want)
		}
	}
}
