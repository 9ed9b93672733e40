# Writes the wrappers.
#   awk -f generate.awk functions.table wrappers.in - < preprocessed-mpi.h

BEGIN {
    # The integer arguments that both x86-64 and aarch64 pass in registers.
    ARGUMENTS_IN_REGISTERS = 6
}

FNR == 1 { input++ }
input == 1 { read_table_line($0); next }
input == 2 { read_template_line($0); next }
!/^[ \t]*#/ { header = header " " $0 }

END {
    # An exit while reading the input still comes here.
    if (has_failed)
        exit 1
    store_entry()
    printf "%s", template["file"]
    statement_count = split(header, statements, ";")
    for (s = 1; s <= statement_count; s++)
        if (parse_prototype(statements[s]))
            emit_function()
    if (!("MPI_Send" in emitted))
        fail("found no MPI_Send in mpi.h")
    value["entries"] = entries
    printf "%s", fill(template["list"])
}

function fail(reason) {
    print "generate.awk: " reason > "/dev/stderr"
    has_failed = 1
    exit 1
}

function trim(text) {
    gsub(/^[ \t]+|[ \t]+$/, "", text)
    return text
}

function read_table_line(line) {
    if (line ~ /^[ \t]*(#|$)/)
        return
    if (line !~ /^[ \t]/)
        store_entry()
    entry = entry " " trim(line)
}

function remember(name, kind, parameters, meaning) {
    kind_of[name] = kind
    parameters_of[name] = parameters
    meaning_of[name] = meaning
}

function store_entry(    kind, meaning, parameters, names, count, i, name) {
    if (!match(entry, /:/))
        return
    kind = trim(substr(entry, 1, RSTART - 1))
    entry = substr(entry, RSTART + 1)
    if (match(entry, /=/)) {
        meaning = trim(substr(entry, RSTART + 1))
        entry = substr(entry, 1, RSTART - 1)
    }
    if (match(entry, /\(.*\)/)) {
        parameters = substr(entry, RSTART + 1, RLENGTH - 2)
        entry = substr(entry, 1, RSTART - 1)
    }
    count = split(entry, names, " ")
    for (i = 1; i <= count; i++) {
        name = names[i]
        if (kind == "fortran") {
            has_fortran_names[name] = 1
        } else if (kind ~ /WAIT/) {
            pattern_of[name] = pattern_of["I" tolower(name)] = kind
            remember(name, "collective", parameters, meaning)
            remember("I" tolower(name), "post_collective", parameters " request", meaning)
            remember(name "_init", "plan", parameters " info request", meaning)
        } else {
            remember(name, kind, parameters, meaning)
        }
    }
    entry = ""
}

function read_template_line(line,    words) {
    if (line ~ /^%% /) {
        split(line, words, " ")
        template_name = words[2]
        traits_of[template_name] = words[3] == "" ? 0 : words[3]
    } else if (template_name != "") {
        if (line ~ /@next@/ && line !~ /@next@; call_returned\(&call\);/)
            fail("in the template " template_name ", call_returned(&call) must follow @next@")
        template[template_name] = template[template_name] line "\n"
        value["as_" template_name] = template[template_name]
    }
}

# Replaces each @key@. Values are filled in too, since a template's body is a value.
function fill(text,    filled, key, rest) {
    while (match(text, /@[a-z_]+@/)) {
        key = substr(text, RSTART + 1, RLENGTH - 2)
        filled = filled substr(text, 1, RSTART - 1)
        rest = substr(text, RSTART + RLENGTH)
        filled = filled fill(value[key])
        text = rest
    }
    return filled text
}

# Sets value["result"], value["name"] and declared[1..arity].
function parse_prototype(text,    head, list, words) {
    if (text ~ /typedef/ || !match(text, /(int|double|MPI_Aint)[ \t]+MPIX?_[A-Za-z0-9_]+[ \t]*\([^()]*\)/))
        return 0
    text = substr(text, RSTART, RLENGTH - 1)
    head = substr(text, 1, index(text, "(") - 1)
    list = trim(substr(text, index(text, "(") + 1))
    split(head, words, " ")
    value["result"] = words[1]
    value["name"] = words[2]
    arity = list == "void" || list == "" ? 0 : split(list, declared, ",")
    # MPI_Pcontrol takes any number of arguments. Its wrapper declares as many as registers hold,
    # and so passes them on unread, whether or not the caller gave them.
    if (arity > 0 && trim(declared[arity]) == "...")
        arity = ARGUMENTS_IN_REGISTERS
    return words[2] !~ /^MPI_T_|_[cf]2[cf]|_f082[cf]|_(to|from)int$/ && !(words[2] in emitted)
}

# `const int counts[]` becomes `const int (*name)`, and `MPI_Comm *comm` becomes `MPI_Comm *name`.
function declare(declaration, name) {
    declaration = trim(declaration)
    if (!sub(/[A-Za-z0-9_]+[ \t]*\[[ \t]*\]/, "(*" name ")", declaration))
        sub(/[A-Za-z0-9_]+$/, name, declaration)
    return declaration
}

# By the name of the parameter's type; empty if it is no callback.
function callback_kind(declaration) {
    if (declaration !~ /MPIX?_[A-Za-z_]*_(function|fn)(_[cx])?[ \t*]/)
        return ""
    if (declaration ~ /_User_function/)
        return "CALLBACK_OPERATION"
    return declaration ~ /_[A-Za-z_]*[Hh]andler_f/ ? "CALLBACK_ERROR_HANDLER" : "CALLBACK_PLAIN"
}

function describe_parameters(table_names,    names, count, i, forwarded) {
    count = split(table_names, names, " ")
    if (count > 0 && count != arity && value["name"] != "MPI_Pcontrol")
        fail(value["name"] " has " arity " parameters, but functions.table names " count)
    value["words"] = value["passed"] = value["typed"] = value["stand_ins"] = ""
    for (i = 1; i <= arity; i++) {
        value["words"] = value["words"] ", word w" i
        value["passed"] = value["passed"] ", w" i
        forwarded = forwarded (names[i] == "status" ? ", (word)status" : ", w" i)
        if (callback_kind(declared[i]))
            value["stand_ins"] = value["stand_ins"] "w" i " = callback_stand_in(w" i ", " callback_kind(declared[i]) "); "
        if (i <= count)
            value["typed"] = value["typed"] "TYPED(" declare(declared[i], names[i]) ", " names[i] ", w" i "); "
    }
    value["word_list"] = arity ? substr(value["words"], 3) : "void"
    value["pass_list"] = substr(value["passed"], 3)
    value["next"] = "next(" substr(forwarded, 3) ")"
}

function emit_function(    short, kind) {
    emitted[value["name"]] = 1
    short = value["name"]
    sub(/^MPIX?_/, "", short)
    sub(/_c$/, "", short)
    kind = short in kind_of ? kind_of[short] : "timed"
    describe_parameters(parameters_of[short])
    value["id"] = function_count++ + 0
    value["traits"] = traits_of[kind]
    value["meaning"] = meaning_of[short]
    value["pattern"] = pattern_of[short]
    value["root"] = parameters_of[short] ~ /root/ ? "root" : "NO_ROOT"
    value["before"] = template[kind ".before"]
    value["body"] = template[kind]
    value["lower_name"] = tolower(value["name"])
    printf "%s", fill(template["wrapper"])
    if (short in has_fortran_names)
        printf "%s", fill(template["fortran_names"])
    entries = entries fill(template["list_entry"])
}
