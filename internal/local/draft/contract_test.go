package draft

import (
	"strings"
	"testing"
)

const storeGo = `package store

// Put is not written yet, and there is no Password or panic("x").
type User struct {
	ID, Age int
	Token   string ` + "`json:\"Secret\"`" + `
}

type Store struct{ users []User }

func (s *Store) GetAll() []User {
	Email := "os.Exit"
	println(Email)
	return s.users[0:]
}
`

func TestContract(t *testing.T) {
	store := File{"store.go", storeGo}
	point := File{"point.py", "class Point:\n    x: int\n    def __init__(self):\n        self.y = eval('1')  # z\n"}
	for _, test := range []struct {
		contract, want string
		files          []File
	}{
		{`{"required_symbols":["User","Store.GetAll","Store::GetAll","println"]}`, "", []File{store}},
		{`{"required_symbols":["Put","Get","User.GetAll"]}`, "required symbol Put is missing|required symbol Get is missing|required symbol User.GetAll is missing", []File{store}},
		{`{"forbidden_symbols":["panic","os.Exit","print","println"]}`, "store.go:13: forbidden symbol println", []File{store}},
		{`{"required_fields":["Age","User.Token","Store.ID","Email"]}`, "required field Store.ID is missing|required field Email is missing", []File{store}},
		{`{"required_fields":{"User":["ID","Name"]}}`, "required field User.Name is missing", []File{store}},
		{`{"forbidden_fields":["Password","Secret","Email","Store.Token","Token"]}`, "store.go:6: forbidden field Token", []File{store}},
		{`{"forbidden_patterns":["panic(","print\\w+\\(","users[0:]","Store()"]}`, `store.go:13: forbidden pattern print\w+\(|store.go:14: forbidden pattern users[0:]`, []File{store}},
		{`{"required_fields":["Point.x","y","z"],"forbidden_patterns":["eval("]}`, "required field z is missing|point.py:4: forbidden pattern eval(", []File{point}},
		{`{"required_symbols":["User","Point"]}`, "", []File{store, point}},
		{`{"required_fields":["port"],"forbidden_fields":["key"]}`, "c.js:1: forbidden field key", []File{{"c.js", "export default { port: 1, key: 2 };\n"}}},
		{`{"required_fields":["port"],"forbidden_fields":["key"]}`, "c.json:1: forbidden field key", []File{{"c.json", `{"port": "x", "db": {"key": 2}}`}}},
	} {
		contract, err := ParseContract([]byte(test.contract))
		if got := strings.Join(contract.Check(test.files...), "|"); err != nil || got != test.want {
			t.Errorf("%s gives %q, %v; want %q", test.contract, got, err, test.want)
		}
	}
}

func TestMistakesInAContractAreErrors(t *testing.T) {
	for _, text := range []string{
		`{"required_symbol":["a"]}`, `{"required_symbols":"a"}`, `{"forbidden_patterns":[""]}`, `{"required_fields":7}`, `["a"]`, `{} {}`, `{`,
	} {
		if _, err := ParseContract([]byte(text)); err == nil || !strings.Contains(err.Error(), "required_symbols") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func FuzzContract(f *testing.F) {
	f.Add(`{"required_fields":{"A":["b"]},"forbidden_patterns":["(","a*"],"forbidden_symbols":["::"]}`, storeGo)
	f.Fuzz(func(t *testing.T, text, source string) {
		if contract, err := ParseContract([]byte(text)); err == nil && len(contract.Check(File{"a.go", source})) > contract.Len() {
			t.Error("more breaches than terms")
		}
	})
}
