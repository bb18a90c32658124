package runner

import (
	"fmt"
	"slices"
	"strings"
)

// The variables through which a loader, an interpreter, a build tool or a package manager can be
// made to run other code, or to fetch it from elsewhere.
const (
	hijackNames = "HOME USERPROFILE APPDATA LOCALAPPDATA SYSTEMROOT WINDIR COMSPEC PATHEXT TMPDIR TMP TEMP PWD " +
		"SHELL ENV IFS PS4 SHELLOPTS BASHOPTS ZDOTDIR PROMPT_COMMAND EDITOR VISUAL PAGER BROWSER LESSOPEN LESSCLOSE HOSTALIASES " +
		"GCONV_PATH GLIBC_TUNABLES OPENSSL_CONF OPENSSL_ENGINES OPENSSL_MODULES SSL_CERT_FILE SSL_CERT_DIR SSLKEYLOGFILE " +
		"CC CXX CPP FC AR AS LD RANLIB MAKE MAKEFILES COMPILER_PATH LIBRARY_PATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH GCC_EXEC_PREFIX " +
		"GOROOT GOENV GOWORK GOBIN GOPROXY GOSUMDB GONOSUMDB GOINSECURE GOAUTH GOVCS GOTOOLCHAIN GOCACHE GOCACHEPROG GOMODCACHE GOTMPDIR GOCOVERDIR GCCGO " +
		"RUSTC RUSTDOC RUSTFMT CARGO VIRTUAL_ENV JAVA_HOME JAVACMD M2_HOME DEVELOPER_DIR SDKROOT TOOLCHAINS " +
		"ESBUILD_BINARY_PATH COVERAGE_PROCESS_START COVERAGE_FILE COVERAGE_RCFILE"
	hijackStarts = "LD_ DYLD_ BASH_ XDG_ GIT_ SSH_ PYTHON PYTEST_ PYENV_ PIP_ UV_ POETRY_ CONDA_ MYPY RUFF_ NODE_ NPM_ YARN_ PNPM_ BUN_ COREPACK_ " +
		"TS_NODE_ NVM_ ASDF_ MISE_ PERL RUBY RBENV_ GEM_ BUNDLE_ LUA_ PHPRC PHP_INI_ CARGO_ RUSTC_ RUSTUP_ CGO_ PKG_CONFIG CMAKE_ CCACHE_ CCC_ " +
		"MAVEN_ MVNW_ GRADLE_ ORG_GRADLE_ DOTNET_ COR_ CORECLR_ COMPLUS_ MSBUILD NUGET_ SWIFT_ SPILLWAY AGY_ LOCAL_LLM_ CLAUDE"
	hijackEndings = "_OPTS _OPTIONS _PROXY _PRELOAD _ASKPASS _WRAPPER _LAUNCHER _CA_BUNDLE _EXECUTABLE_PATH"
	// The harmless members of those families.
	harmlessNames = "NODE_ENV NODE_NO_WARNINGS NODE_DEBUG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTHONHASHSEED PYTHONUTF8 " +
		"PYTHONIOENCODING PYTHONDEVMODE PYTHONFAULTHANDLER CGO_ENABLED CARGO_TERM_COLOR CARGO_INCREMENTAL CARGO_BUILD_JOBS CARGO_NET_OFFLINE " +
		"DOTNET_NOLOGO DOTNET_ENVIRONMENT DOTNET_CLI_TELEMETRY_OPTOUT CMAKE_BUILD_PARALLEL_LEVEL NO_PROXY"
)

// CheckVariable says why a model may not set a variable for the commands that it runs, or
// returns nil. Case does not matter, as Windows and npm ignore it.
func CheckVariable(name string) error {
	if !isName(name) {
		return fmt.Errorf("%q is not a variable's name; use letters, digits and _", name)
	}
	upper := strings.ToUpper(name)
	in := func(list string, has func(s, part string) bool) bool {
		return slices.ContainsFunc(strings.Fields(list), func(part string) bool { return has(upper, part) })
	}
	// Search paths and flag lists are single words, like CLASSPATH and GOFLAGS but not DB_PATH.
	oneWord := !strings.Contains(upper, "_") && in("PATH FLAGS", strings.HasSuffix)
	switch {
	case upper == "PATH":
		return fmt.Errorf("%s cannot be replaced; add a folder with extra_path_entries", name)
	case in(harmlessNames, strings.EqualFold):
		return nil
	case oneWord || in(hijackNames, strings.EqualFold) || in(hijackStarts, strings.HasPrefix) || in(hijackEndings, strings.HasSuffix):
		return fmt.Errorf("%s can make a command load or run other code; the user can set it in the server's entry in .mcp.json", name)
	}
	return nil
}

func isName(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && strings.IndexByte(letters, name[0]) >= 0 && strings.Trim(name, letters+"0123456789") == ""
}
