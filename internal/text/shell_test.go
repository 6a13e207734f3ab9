package text

import (
	"os/exec"
	"testing"
)

func TestAShellReadsAWordBack(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("needs bash")
	}
	for _, word := range []string{"train-0", "my job (2)", "it's", "", "two  spaces", "$HOME", "*", "~", "a;b", "wait.p95<=1m", "a\u202e'b\\n", "a\nb", "\xff1"} {
		typed := ShellWord(word)
		read, err := exec.CommandContext(t.Context(), "bash", "-c", "printf '[%s]' "+typed).Output()
		if err != nil || string(read) != "["+word+"]" || Safe(typed) != typed {
			t.Errorf("%q is typed as %s, and read as %q: %v", word, typed, read, err)
		}
	}
}

func TestPlainWordsStayPlain(t *testing.T) {
	if word, path := ShellWord("runs/été-1"), ShellPath("-out"); word != "runs/été-1" || path[0] != '.' {
		t.Errorf("got %s and %s", word, path)
	}
}
