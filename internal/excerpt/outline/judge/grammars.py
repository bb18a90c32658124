"""What tree-sitter counts as a declaration in each language.

Each query captures the declaration as @decl and its name as @name. A declaration with no @name is
matched by its place alone.
"""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from functools import cache

from tree_sitter import Language, Node, Parser, Query, QueryCursor


@dataclass(frozen=True)
class Decl:
    name: str
    first: int
    last: int


@dataclass(frozen=True)
class Grammar:
    extensions: str
    module: str
    query: str
    entry: str = "language"


def named(types: str) -> str:
    return "".join(f"({node} name: (_) @name) @decl\n" for node in types.split())


FUNCTION = "[(arrow_function) (function_expression) (generator_function) (class)]"
TEST = '"^(describe|it|test|suite|context)([.](only|skip|each|concurrent)([(`].*)?)?$"'
SCRIPT = (
    named("function_declaration generator_function_declaration class_declaration method_definition")
    + f"""
    (variable_declarator name: (identifier) @name value: {FUNCTION}) @decl
    (expression_statement (assignment_expression
        left: [(identifier) @name (member_expression property: (_) @name)] right: {FUNCTION}
        (#not-eq? @name "exports")) @decl)
    (pair key: (_) @name value: {FUNCTION}) @decl
    (arguments (function_expression name: (_) @name) @decl)
    (return_statement (function_expression name: (_) @name) @decl)
    (expression_statement (call_expression function: (_) @callee
        arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
        (#match? @callee {TEST})) @decl)
    """
)
TYPESCRIPT = (
    SCRIPT
    + named("abstract_class_declaration interface_declaration enum_declaration type_alias_declaration")
    + named("function_signature abstract_method_signature internal_module module")
    + f"""
    (interface_body (method_signature name: (_) @name) @decl)
    (class_body (method_signature name: (_) @name) @decl)
    (public_field_definition name: (_) @name value: {FUNCTION}) @decl
    """
)
C = """
    (function_definition declarator: (_) @name) @decl
    (declaration declarator: (_) @name) @decl
    (type_definition type: (_) . declarator: (_) @name) @decl
    (preproc_function_def name: (_) @name) @decl
    (struct_specifier name: (_) @name body: (_)) @decl
    (union_specifier name: (_) @name body: (_)) @decl
    (enum_specifier name: (_) @name body: (_)) @decl
"""

GRAMMARS = {
    "Go": Grammar(".go", "go", named("function_declaration method_declaration type_spec type_alias method_elem")),
    "Python": Grammar(".py", "python", named("function_definition class_definition")),
    "TypeScript": Grammar(".ts .mts .cts", "typescript", TYPESCRIPT, "language_typescript"),
    "TSX": Grammar(".tsx", "typescript", TYPESCRIPT, "language_tsx"),
    "JavaScript": Grammar(
        ".js .jsx .mjs .cjs", "javascript", SCRIPT + f"(field_definition property: (_) @name value: {FUNCTION}) @decl"
    ),
    "Rust": Grammar(
        ".rs",
        "rust",
        named("function_item function_signature_item struct_item union_item enum_item trait_item type_item")
        + named("associated_type macro_definition")
        + "(impl_item) @decl (mod_item name: (_) @name body: (_)) @decl",
    ),
    "Java": Grammar(
        ".java",
        "java",
        named("class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration")
        + named("method_declaration constructor_declaration compact_constructor_declaration")
        + named("annotation_type_element_declaration"),
    ),
    "Kotlin": Grammar(
        ".kt .kts",
        "kotlin",
        named("class_declaration object_declaration function_declaration")
        + "(type_alias type: (_) @name) @decl [(companion_object) (secondary_constructor) (anonymous_initializer)] @decl",
    ),
    "C": Grammar(".c .h", "c", C),
    "C++": Grammar(
        ".cc .cpp .cxx .hh .hpp .h",
        "cpp",
        C
        + named("alias_declaration")
        + "(namespace_definition name: (_)? @name) @decl"
        + "(class_specifier name: (_) @name body: (_)) @decl (field_declaration declarator: (_) @name) @decl",
    ),
    "C#": Grammar(
        ".cs",
        "c_sharp",
        named("class_declaration struct_declaration interface_declaration enum_declaration record_declaration")
        + named("delegate_declaration namespace_declaration method_declaration constructor_declaration")
        + named("destructor_declaration local_function_statement property_declaration")
        + "[(operator_declaration) (conversion_operator_declaration) (indexer_declaration)] @decl",
    ),
    "Swift": Grammar(
        ".swift",
        "swift",
        """
        (class_declaration name: (_) @name) @decl (protocol_declaration name: (_) @name) @decl
        (function_declaration "func" . name: (simple_identifier)? @name) @decl
        (protocol_function_declaration "func" . name: (simple_identifier)? @name) @decl
        (typealias_declaration "typealias" . _ @name) @decl
        [(init_declaration) (deinit_declaration) (subscript_declaration)] @decl
        (class_body (property_declaration name: (_) @name computed_value: (_)) @decl)
        """,
    ),
    "Ruby": Grammar(
        ".rb .rake",
        "ruby",
        named("method singleton_method class module")
        + """
        (singleton_class) @decl
        (call method: (identifier) @callee arguments: (_) block: (_)
            (#any-of? @callee "describe" "context" "it" "specify" "test" "shared_examples")) @decl
        """,
    ),
    "PHP": Grammar(
        ".php",
        "php",
        named("function_definition method_declaration class_declaration interface_declaration")
        + named("trait_declaration enum_declaration"),
        "language_php",
    ),
    "Shell": Grammar(".sh .bash", "bash", named("function_definition")),
    "SQL": Grammar(
        ".sql",
        "sql",
        "".join(
            f"(statement (create_{what} (keyword_{what.split('_')[-1]}) . (object_reference name: (_) @name))) @decl"
            for what in "table view materialized_view function trigger type sequence".split()
        )
        + "(statement [(create_table (keyword_exists)) (create_index)]) @decl",
    ),
    "Markdown": Grammar(".md", "markdown", "[(atx_heading) (setext_heading)] @decl"),
    "JSON": Grammar(".json", "json", "(document (object (pair key: (_) @name) @decl))"),
    "YAML": Grammar(".yaml .yml", "yaml", "(document (block_node (block_mapping (block_mapping_pair key: (_) @name) @decl)))"),
    "TOML": Grammar(".toml", "toml", "(document [(table) (table_array_element) (pair)] @decl)"),
}

# A declaration starts where these parents do, if it is what they wrap.
WRAPPERS = {"decorated_definition", "template_declaration", "export_statement", "ambient_declaration", "friend_declaration"}


@cache
def tools(language: str) -> tuple[Parser, Query]:
    grammar = GRAMMARS[language]
    loaded = Language(getattr(importlib.import_module(f"tree_sitter_{grammar.module}"), grammar.entry)())
    return Parser(loaded), Query(loaded, grammar.query)


def declarations(language: str, source: bytes) -> list[Decl] | None:
    """Return the declarations in source, or None if tree-sitter cannot parse it."""
    parser, query = tools(language)
    root = parser.parse(source).root_node
    if root.has_error and language != "SQL":  # no one grammar knows every dialect, so SQL is judged by statement
        return None
    found: dict[int, Decl] = {}
    matches = [captures for _, captures in QueryCursor(query).matches(root)]
    for captures in matches:
        node = captures["decl"][0]
        name = captures["name"][0] if "name" in captures else None
        if name and language in ("C", "C++"):
            name = c_name(node, name)
            if not name:
                continue
        if language == "SQL" and not is_whole_statement(node):
            continue
        text = source[name.start_byte : name.end_byte].decode(errors="replace") if name else ""
        first, last = first_node(node).start_byte, last_byte(node, source)
        if language == "Markdown":
            last = section_end(node, [match["decl"][0] for match in matches], source)
        elif language == "SQL" and node.next_sibling:
            last = node.next_sibling.start_byte
        found[node.id] = Decl(text, source.count(b"\n", 0, first) + 1, source.count(b"\n", 0, last) + 1)
    return list(found.values())


def is_whole_statement(node: Node) -> bool:
    before, after = node.prev_sibling, node.next_sibling
    return not node.has_error and (not before or before.type != "ERROR") and after is not None and after.type == ";"


def section_end(heading: Node, headings: list[Node], source: bytes) -> int:
    """Return the offset of the last text before the next heading of the same or a higher rank."""

    def rank(node: Node) -> str:
        return next(child.type.split("_")[1] for child in node.children if child.type.endswith(("_marker", "_underline")))

    later = [h.start_byte for h in headings if h.start_byte > heading.start_byte and rank(h) <= rank(heading)]
    return len(source[: min(later, default=len(source))].rstrip()) - 1


def c_name(node: Node, declarator: Node) -> Node | None:
    """Return the name within a declarator, or None for a variable, a local prototype or a typedef's tag."""
    if node.type.endswith("_specifier") and node.parent and node.parent.type == "type_definition":
        return None
    name, around = declarator, ""
    while name.type.endswith("_declarator") or name.type in ("qualified_identifier", "template_function", "template_type"):
        if name.type.endswith("_declarator") and name.type not in ("parenthesized_declarator", "attributed_declarator"):
            around = name.type
        inner = name.child_by_field_name("declarator") or name.child_by_field_name("name")
        if not inner and not name.named_children:
            return None
        name = inner or name.named_children[-1]
    if node.type == "function_definition" and around != "function_declarator" and name.type != "operator_cast":
        return None  # the grammar reads "class EXPORT Name {" as a function
    if node.type in ("declaration", "field_declaration") and (around != "function_declarator" or is_local(node)):
        return None
    return name


def is_local(node: Node) -> bool:
    parent = node.parent
    while parent and parent.type not in ("compound_statement", "field_declaration_list"):
        parent = parent.parent
    return parent is not None and parent.type == "compound_statement"


def is_prefix(node: Node) -> bool:
    """Tell whether node belongs to the declaration after it.

    At the top level, the Kotlin grammar often reads @Name("x") as an annotation on the expression ("x").
    """
    return node.type in ("attribute_item", "decorator") or (
        node.type == "annotated_expression" and node.parent is not None and node.parent.type == "source_file"
    )


def first_node(node: Node) -> Node:
    if node.type == "variable_declarator" and node.parent and node.parent.named_children[0] == node:
        node = node.parent
    while node.parent and node.parent.type in WRAPPERS:
        node = node.parent
    before = node.prev_named_sibling
    while before and (is_prefix(before) or "comment" in before.type):
        if is_prefix(before):
            node = before
        before = before.prev_named_sibling
    return node


def last_byte(node: Node, source: bytes) -> int:
    """Return the offset of the last byte of node that is neither a comment nor space."""
    end = node.end_byte
    while node.children and node.type != "block_scalar":
        *rest, node = node.children
        while "comment" in node.type and rest:
            *rest, node = rest
            end = node.end_byte
    while end > 1 and source[end - 1 : end].isspace():
        end -= 1
    return end - 1
