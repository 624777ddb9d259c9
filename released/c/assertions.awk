# Given the released header and then the current one, prints a C11 program that compiles with the
# current header, and links with the library, only if they keep all that was released.
# It reads cbindgen's layout, and refuses any released line that it does not know.

function require(condition, message) {
    printf "_Static_assert(%s, \"%s\");\n", condition, message
}

# The name that a field's or a function's declaration declares.
function declared(text) {
    sub(/^[^(]*[(][*]/, "", text)  # A pointer to a function has its name in the first brackets.
    sub(/[[();].*/, "", text)
    sub(/.*[ *]/, "", text)
    return text
}

# Declares the released struct under another name, and compares the two.
function compare_struct(    new, old, count, fields, i, field, grows) {
    new = "struct " struct
    old = "struct Released" struct
    print old " {\n" body "};"
    count = split(names, fields, " ")
    for (i = 1; i <= count; i++) {
        field = fields[i]
        require("offsetof(" new ", " field ") == offsetof(" old ", " field ")",
                struct "." field " has moved")
        require("SAME_TYPE(&((" new " *)0)->" field ", &((" old " *)0)->" field ")",
                struct "." field " has another type")
    }
    grows = fields[1] == "size" || struct == "L2dEvent"
    require("sizeof(" new ") " (grows ? ">=" : "==") " sizeof(" old ")", struct " has another size")
}

BEGIN {
    print "#include \"limpet2d.h\""
    print "#define SAME_TYPE(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))"
}

{ sub(/ *\/\/.*/, "") }
/^ *(\/?\*|$)/ { next }

/^typedef struct .* [{]$/ { struct = $3; body = names = ""; next }
struct && /^[}]/ {
    if (NR == FNR) compare_struct()
    struct = ""
    next
}

# In the current header, only new fields matter: an old program leaves its padding uninitialised.
NR != FNR {
    field = declared($0)
    if (struct in structs && !((struct, field) in released))
        require("offsetof(struct " struct ", " field ") >= sizeof(struct Released" struct ")",
                struct "." field " is new, and inside the released size")
    next
}

struct {
    structs[struct]
    released[struct, declared($0)]
    names = names " " declared($0)
    body = body $0 "\n"
    next
}

/^#define L2D_/ {
    value = $0
    sub(/^#define [^ ]* /, "", value)
    require($2 " == (" value ")", $2 " has another value")
    next
}

# Each name is used, to show that it exists, and declared again, to show that it has the same type.
/^typedef .*;$/ { print "extern " declared($0) " *uses_" declared($0) ";\n" $0; next }
/^[A-Za-z].*[ *]l2d_[a-z0-9_]*[(]/ {
    print "void (*uses_" declared($0) ")(void) = (void (*)(void))" declared($0) ";"
    prototype = 1
}
prototype { print; prototype = !/;$/; next }

/^(#(include|ifn?def|endif|define LIMPET2D_H)|extern "C" [{]$|[}]$)/ { next }

{
    print FILENAME ":" FNR ": cannot check this line: " $0 > "/dev/stderr"
    exit 1
}

END { print "int main(void) { return 0; }" }
