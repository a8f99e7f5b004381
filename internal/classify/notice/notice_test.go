package notice

import (
	"slices"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		title, message string
		want           Topic
	}{
		{"Shop", "Oops! Something went wrong.\nPlease try again later.", Error},
		{"", "Что-то пошло не так. Попробуйте позже.", Error},
		{"", "エラーが発生しました。しばらくしてからお試しください。", Error},
		{"", "Fatal error: Uncaught Error: Call to undefined function f() in /var/www/index.php:3", Error},
		{"Database Error", "Error establishing a database connection", Database},
		{"", "SQLSTATE[HY000] [2002] Connection refused", Database},
		{"Maintenance", "Briefly unavailable for scheduled maintenance. Check back in a minute.", Maintenance},
		{"", "Wegen Wartungsarbeiten nicht erreichbar. Wir sind bald wieder da.", Maintenance},
		{"Page not found – Town Museum", "Town Museum\nPage not found", NotFound},
		{"", "404\nSorry, the page you are looking for does not exist.", NotFound},
		{"Page not found", "Sorry, that may have been moved.", NotFound},
		{"", "Проверяем ваш браузер. Пожалуйста, подождите несколько секунд.", Check},
		{"", "Accès refusé", Refusal},
		{"", "Atlas\nLoading", Wait},

		{"Something went wrong", "Something went wrong\nbetween the thaw and the plum,\nand nobody wrote it down.", ""},
		{"Notice", "The reading room is closed for maintenance on Monday.", ""},
		{"Notice", "The catalogue will be down for maintenance on 3 May.", ""},
		{"Bakery", "Yesterday something went wrong with the big oven, so there is no rye today.", ""},
		{"Access Denied", "Access Denied\nA film of 1997.", ""},
		{"Moved", "The page you requested has moved.", ""},
		{"Search", "Nothing was found for your query.", ""},
		{"Page not found", "A play in two acts.", ""},
		{"", "Something went wrong. " + strings.Repeat("Try again. ", 100), ""},
		{"Error", "", ""},
	} {
		if got := Read(c.title, c.message); got != c.want {
			t.Errorf("%q, %.80q: got %q, want %q", c.title, c.message, got, c.want)
		}
	}
}

func TestIsWait(t *testing.T) {
	for message, want := range map[string]bool{
		"Loading…": true, "Inapakia...": true, "読み込み中": true, "Загрузка": true,
		"Closed today.": false, "": false, "And so the long winter came to the valley at last...": false,
	} {
		if IsWait(message) != want {
			t.Errorf("IsWait(%q) is not %v", message, want)
		}
	}
}

func TestLengthIsInLetters(t *testing.T) {
	for text, want := range map[string]int{" a \n b ": 3, "да нет": 6, "東京": 6, strings.Repeat("a", 99): 11} {
		if got := Length(text, 10); got != want {
			t.Errorf("Length(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestEveryPhraseGivesItsTopic(t *testing.T) {
	known := loadPhrases()
	if len(known.Topics) != len(topics) {
		t.Errorf("phrases.yaml has %d topics", len(known.Topics))
	}
	for _, topic := range topics {
		phrases := known.Topics[topic]
		for _, phrase := range slices.Concat(phrases.Parts, phrases.Whole, phrases.Output) {
			if got := Read("", phrase); got != topic {
				t.Errorf("%q gives %q, want %q", phrase, got, topic)
			}
		}
	}
	for _, phrase := range known.Advice {
		if phrase == "" || Fold(phrase) != phrase {
			t.Errorf("%q can never match", phrase)
		}
	}
}
