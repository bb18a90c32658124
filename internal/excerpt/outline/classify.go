package outline

import (
	"bytes"
	"strings"

	"github.com/spillway-hook/spillway/internal/txt"
)

// A Class is a kind of file. Its value is the word for it in a sentence.
type Class string

// The classes that Classify tells apart.
const (
	Unknown   Class = "unknown"
	Code      Class = "code" // in any language, whether or not it has an outline
	Data      Class = "data"
	Prose     Class = "prose"
	Lock      Class = "lock"
	Minified  Class = "minified"
	Generated Class = "generated"
	Log       Class = "log"
	Notebook  Class = "notebook"
	Binary    Class = "binary"
)

// HeadSize is how many bytes of a file Classify looks at.
const HeadSize = 8 << 10

// Names, extensions and endings, in lower case.
const (
	lockNames = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml shrinkwrap.yaml go.sum go.work.sum " +
		"package.resolved packages.lock.json project.assets.json .terraform.lock.hcl pylock.toml conda-lock.yml " +
		"cartfile.resolved .lock .lockfile"
	binaryFiles = ".png .jpg .jpeg .gif .webp .bmp .ico .tif .tiff .avif .heic .pdf .zip .gz .tgz .bz2 .xz .zst .7z .rar " +
		".tar .jar .war .class .exe .dll .so .dylib .a .o .wasm .pyc .woff .woff2 .ttf .otf .mp3 .mp4 .mov .wav .ogg " +
		".webm .sqlite .parquet .docx .xlsx .pptx .gguf .safetensors .lockb"
	otherCode = ".scala .sc .sbt .lua .css .scss .sass .less .styl .astro .html .htm .xhtml .dart .ex .exs " +
		".erl .hrl .hs .ml .mli .fs .fsx .clj .cljs .cljc .lisp .el .scm .rkt .pl .pm .r .jl .m .mm .zig .nim .d .v .sv " +
		".vhd .vhdl .groovy .gradle .ps1 .psm1 .bat .cmd .fish .vb .pas .f .f90 .f95 .cob .adb .ads .asm .s .sol .tf .hcl " +
		".nix .proto .thrift .graphql .gql .prisma .cmake .mk .vim .tcl .awk .elm .gleam .cr .coffee .pyx .glsl .hlsl .wgsl " +
		".erb .haml .ejs .hbs .jinja .j2 .twig .tmpl .templ .razor .cshtml .jsp .gd .y .l .cue .jsonnet .dockerfile " +
		"makefile gnumakefile dockerfile containerfile justfile jenkinsfile cmakelists.txt build.bazel meson.build"
	otherData = ".jsonl .ndjson .csv .tsv .xml .xsd .plist .ini .cfg .conf .properties " +
		".svg .csproj .resx .xaml .po .pot .snap .diff .patch go.mod requirements.txt"
	otherProse = ".txt .rst .adoc .asciidoc .org .tex .rdoc .pod " +
		"readme license licence copying notice changelog changes news authors contributing"
	generatedEndings = ".pb.go .pb.gw.go .pb.cc .pb.h .pb.swift _pb2.py _pb2.pyi _pb2_grpc.py _pb.js _pb.d.ts .g.dart " +
		".freezed.dart .g.cs .designer.cs .generated.cs .generated.ts .generated.go _generated.go .gen.go .gen.ts"
	minifiedEndings = ".min.js .min.mjs .min.css -min.js .js.map .mjs.map .css.map .ts.map"
)

// Classify tells what kind of file this is from its name and its first HeadSize bytes; head may be
// longer.
func Classify(name string, head []byte) Class {
	head = txt.Decode(head[:min(len(head), HeadSize)])
	head = head[:min(len(head), HeadSize)]
	base, ext := baseName(name)
	switch {
	case txt.Listed(binaryFiles, ext) || looksBinary(head):
		return Binary
	case ext == ".ipynb":
		return Notebook
	case txt.Listed(lockNames, base) || txt.Listed(lockNames, ext):
		return Lock
	case endsInOne(base, minifiedEndings):
		return Minified
	}
	class := classByName(name, head)
	switch {
	case (class == Unknown || ext == ".txt" && class == Prose) && (isLogName(base) || looksLikeLog(head)):
		return Log
	case class != Code && class != Data:
		return class
	case !txt.Listed(".jsonl .ndjson .csv .tsv", ext) && looksMinified(head):
		return Minified
	case endsInOne(base, generatedEndings) || saysGenerated(head):
		return Generated
	}
	return class
}

func classByName(name string, head []byte) Class {
	if lang := languageOf(name, head); lang != nil {
		return lang.class
	}
	base, ext := baseName(name)
	for _, key := range []string{base, ext} {
		switch {
		case txt.Listed(otherCode, key):
			return Code
		case txt.Listed(otherData, key):
			return Data
		case txt.Listed(otherProse, key):
			return Prose
		}
	}
	if interpreter(head) != "" {
		return Code
	}
	return Unknown
}

func endsInOne(base, endings string) bool {
	for ending := range strings.FieldsSeq(endings) {
		if strings.HasSuffix(base, ending) {
			return true
		}
	}
	return false
}

// looksBinary is true of a NUL, or of more control bytes than text has. Bytes above ASCII prove
// nothing, since text need not be UTF-8.
func looksBinary(head []byte) bool {
	control := 0
	for _, c := range head {
		if c == 0 {
			return true
		}
		if c < ' ' && (c < '\a' || c > '\r') && c != 0x1b {
			control++
		}
	}
	return control*10 > len(head)
}

// looksMinified is true when nearly all of the head is in very long lines that are thick with
// punctuation, as an embedded picture or a paragraph is not.
func looksMinified(head []byte) bool {
	const longLine = 1000
	long, marks := 0, 0
	for line := range bytes.Lines(head) {
		if len(line) < longLine {
			continue
		}
		long += len(line)
		for _, c := range line {
			if isOneOf(c, `(){}[];:"<`) {
				marks++
			}
		}
	}
	return long*4 > len(head)*3 && marks*40 > long
}

// saysGenerated looks for a generator's notice in the comments that open a file.
func saysGenerated(head []byte) bool {
	var opening []byte
	inBlock := false
	for line := range bytes.Lines(head) {
		line = bytes.TrimSpace(line)
		if !inBlock && len(line) > 0 && !opensComment(line) {
			break
		}
		if open, closed := bytes.LastIndex(line, []byte("/*")), bytes.LastIndex(line, []byte("*/")); open != closed {
			inBlock = open > closed
		}
		opening = append(append(opening, '\n'), bytes.TrimLeft(line, "/*#-<!;\"' \t")...)
	}
	text := strings.ToLower(string(opening))
	return containsOne(text, "\n@generated", "\nauto-generated>", "\nauto-generated />", "\nautogenerated by", "\nauto-generated by",
		"\nautomatically generated by", "\ngenerated by the protocol buffer", "\na bison parser, made by",
		"\nthis file is automatically @generated", "\nthis file was automatically generated", "\nthis file is automatically generated",
		"\nthis file is auto-generated", "\nthis file was auto-generated", "\nthis file is generated", "\nthis file was generated") ||
		strings.Contains(text, "generated") && containsOne(text, "do not edit", "don't edit", "do not modify", "not be edited") &&
			!strings.Contains(text, "generates ")
}

func opensComment(line []byte) bool {
	for opener := range strings.FieldsSeq(`// /* * # -- <! <? ; """`) {
		if bytes.HasPrefix(line, []byte(opener)) {
			return true
		}
	}
	return false
}

func containsOne(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// isLogName is true of names such as build.log, app.log.3 and nohup.out.
func isLogName(base string) bool {
	base = strings.TrimRight(base, "0123456789.-_")
	return endsInOne(base, ".log .out .err .output .stdout .stderr .log.txt -log.txt _log.txt _log") ||
		txt.Listed("log log.txt syslog stdout stderr", base)
}

// looksLikeLog is true when most lines start with a time or a level.
func looksLikeLog(head []byte) bool {
	lines, stamped := 0, 0
	for line := range bytes.Lines(head) {
		lines++
		if start := bytes.TrimLeft(line[:min(len(line), 40)], "[ "); hasClock(start) || startsWithLevel(start) {
			stamped++
		}
	}
	return lines >= 5 && stamped*2 > lines
}

func hasClock(text []byte) bool {
	for i := 2; i+5 < len(text); i++ {
		if text[i] == ':' && text[i+3] == ':' && txt.IsDigit(text[i-1]) && txt.IsDigit(text[i+1]) && txt.IsDigit(text[i+2]) && txt.IsDigit(text[i+5]) {
			return true
		}
	}
	return false
}

func startsWithLevel(text []byte) bool {
	end := bytes.IndexAny(text, " :]")
	return end > 0 && txt.Listed("TRACE DEBUG INFO WARN WARNING ERROR FATAL", string(text[:end]))
}
