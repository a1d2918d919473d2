# Turns one --help text into the start of a man page. Needs the variables name, summary, version and date.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return text ~ /^[.']/ ? "\\&" text : text
}

function heading(title) {
    section = title
    print ".SH " title
    new_paragraph = 0
}

NR == 1 {
    print ".TH " toupper(name) " 1 " date " \"" version "\""
    heading("NAME")
    print roff(name " - " summary)
    heading("SYNOPSIS")
    sub(/^Usage: /, "")
    print roff($0)
    heading("DESCRIPTION")
    after_heading = 1
    next
}

/^$/ {
    new_paragraph = !after_heading
    next
}

{ after_heading = 0 }

/^[A-Z][a-z]+:$/ {
    heading(toupper(substr($0, 1, length($0) - 1)))
    next
}

sub(/^Exit status: /, "") { heading("EXIT STATUS") }

# A term, and then its meaning after two spaces or on the next line.
/^  [^ ]/ || /^ +--/ {
    sub(/^ +/, "")
    gap = index($0 "  ", "  ")
    print ".TP\n\\fB" roff(substr($0, 1, gap - 1)) "\\fR"
    $0 = substr($0, gap)
    new_paragraph = 0
}

{
    sub(/^ +/, "")
    if (new_paragraph)
        print ".PP"
    new_paragraph = 0
    if ($0 != "")
        print roff($0)
}
