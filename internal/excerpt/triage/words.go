package triage

// words gives the senses of single words, whatever their case and whatever the tool.
var words = []struct {
	sense sense
	words string
}{
	{errorWord, "error err severe exception " +
		"fehler erreur errore erro fout błąd chyba hiba virhe fel feil fejl hata ошибка Ошибка помилка エラー 错误 錯誤 오류"},
	{errorWord | fatalWord, "fatal panic critical crit emerg"},
	{warnWord, "warning warn deprecated deprecation " +
		"warnung avertissement attention aviso advertencia avviso attenzione waarschuwing ostrzeżenie varning uyarı предупреждение 警告 경고"},
	{noteWord, "note help hint candidate anmerkung nota remarque замечание 備考 附注"},
	{infoWord, "info debug trace notice verbose fine"},
	{failWord, "fail failed failure failing fails errored fehlgeschlagen échec échoué falló fallito 失敗 失败"},
	{passWord, "pass passed passing ok success successful succeeded skip skipped ignored xfail"},
	{troubleWord, "errors failures cannot unable couldn invalid illegal undefined unexpected unknown unresolved unrecognized " +
		"unsupported missing denied refused forbidden unauthorized timeout timed exceeded abort aborted aborting crash crashed " +
		"broken conflict conflicts mismatch mismatched wrong incorrect incompatible violation violations unhandled uncaught " +
		"terminated rejected corrupt corrupted malformed assert assertion raised thrown threw leak leaked lost died dying " +
		"unsatisfied unmet insufficient overflow not no"},
	{crashWord, "segmentation segfault sigsegv sigabrt sigbus sigkill sigill sigfpe panicked deadlock killed oomkilled dumped " +
		"addresssanitizer leaksanitizer threadsanitizer memorysanitizer"},
	{seriousWord, "overflow overflows bounds uninitialized free freed dangling null leak race awaited vulnerability vulnerabilities " +
		"insecure unsupported incompatible conflict conflicting implicit truncated undefined"},
	{compareWord, "expected expect expecting actual actually got want wanted received left right but instead obtained given"},
	{countedWord, "test example spec error warning failure problem issue offense offence assertion check scenario " +
		"successful succeeded success ok pending packages vulnerabilities total fail pass"},
	{countedWord | counterWord, "tests examples specs suites errors warnings failures problems issues offenses offences violations " +
		"assertions checks scenarios successes passed failed passing failing skipped errored"},
	{counterWord, "pass fail"},
	{progressWord, "compiling compiled building built downloading downloaded download fetching fetched installing installed " +
		"collecting resolving resolved unpacking preparing selecting processing copying creating generating linking checking " +
		"extracting loading receiving cloning pulling pushing uploading using adding writing reading updating scanning indexing " +
		"configuring detecting setting running run start started starting cont pause waiting refreshing transforming rendering"},
	{tableWord, "coverage cover stmts slowest durations benchmark benchmarks timings"},
	{unitWord, "s ms us µs ns sec secs seconds"},
	{lineWord, "line zeile ligne línea"},
	{textField, "output message msg rendered text"},
	{verdictField, "action event status outcome result level severity type"},
}

// quickSigns, besides the words for errors, warnings, failures and crashes, make a line in the
// middle of a very large log worth analysing. Only their first four bytes count.
const quickSigns = "not traceback assert expected undefined cannot unable denied refused exited ✗ ✘ ✕ × ✖ ❌ ⨯ ●"

// errorPhrases are pairs of words that state an error where a message begins or after a colon.
var errorPhrases = []string{
	"undefined reference", "undefined symbol", "undefined symbols", "multiple definition", "no such", "not found", "command not",
	"permission denied", "syntax error", "assertion failed", "of memory", "cannot find", "cannot open", "could not", "unable to",
	"failed to", "connection refused", "no space", "no rule", "stack overflow", "invalid read", "invalid write", "timed out",
}

// libraryMarks are pieces of a path that put it outside the project.
var libraryMarks = []string{
	"node_modules/", "site-packages/", "dist-packages/", "/lib/python", "<frozen ", "node:", "(internal/",
	"/usr/lib", "/usr/include/", "/usr/share/", "/usr/local/lib", "/go/src/runtime/", "/go/src/testing/", "/local/go/src/", "/pkg/mod/",
	"/rustc/", "/.cargo/", "/.rustup/", "/gems/", "/lib/ruby/", "<internal:", "vendor/", "phar://", "/lib/std/", "_testmain.go",
	"java.base/", "/src/testing/", "/src/runtime/", "sysdeps/", "../csu/",
}

// libraryNames start frames that are outside the project.
var libraryNames = []string{
	"java.", "javax.", "jdk.", "sun.", "org.junit.", "junit.", "org.opentest4j.", "org.testng.", "org.apache.", "org.gradle.",
	"worker.org.gradle.", "org.springframework.", "org.mockito.", "org.scalatest.", "org.codehaus.", "scala.", "sbt.", "kotlin.",
	"clojure.", "System.", "Microsoft.", "Xunit.", "NUnit.", "(elixir ", "(stdlib ", "(ex_unit ", "[C]",
}
