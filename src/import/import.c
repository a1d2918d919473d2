/* Finds the reports in a file, and hands each to its reader. */
#include "import/import.h"

#include "import/plain_text.h"
#include "import/readers.h"

#define MAX_TEXT_SIZE (4 * JW_GIB)

/* Text that only one kind of report holds. */
typedef struct {
    const char *text;
    jw_source_kind source;
    const char *context; /* If not NULL, a pattern that must match from there on. */
} marker;

/* Each of these opens a report, which runs to the next. */
static const marker openings[] = {
    {"# A fatal error has been detected by the Java", JW_SOURCE_HS_ERR},
    {"# An unexpected error has been detected by", JW_SOURCE_HS_ERR},
    {"# There is insufficient memory for the Java", JW_SOURCE_HS_ERR},
};

/* A file with no opening is one report, if it holds any of these. Each starts a line. */
static const marker excerpts[] = {
    {"# JRE version:", JW_SOURCE_HS_ERR},
    {"# Problematic frame:", JW_SOURCE_HS_ERR},
    {"Current thread (0x", JW_SOURCE_HS_ERR},
    {"Native frames: (J=", JW_SOURCE_HS_ERR},
    {"Java frames: (J=", JW_SOURCE_HS_ERR},
    {"Java Threads: ( =>", JW_SOURCE_HS_ERR},
    {"Current CompileTask:", JW_SOURCE_HS_ERR},
    {"siginfo:", JW_SOURCE_HS_ERR, "siginfo: si_signo"},
    {"V  [libjvm.", JW_SOURCE_HS_ERR},
    {"V  [jvm.dll+", JW_SOURCE_HS_ERR},
    {"Register to memory mapping:", JW_SOURCE_HS_ERR},
    {"Dynamic libraries:", JW_SOURCE_HS_ERR},
    {"VM Arguments:", JW_SOURCE_HS_ERR},
    {"VM Operations (", JW_SOURCE_HS_ERR, "VM Operations (%u events)"},
    {"---------------  S Y S T E M", JW_SOURCE_HS_ERR},
    {"vm_info: ", JW_SOURCE_HS_ERR},
    {"uname:", JW_SOURCE_HS_ERR, "uname:%w %u.%u"},
    {"Heap:", JW_SOURCE_HS_ERR, "Heap:%sMetaspace "},
};

static jw_text_reader *const readers[] = {
    [JW_SOURCE_HS_ERR] = jw_read_hs_err,
};

struct jw_importer {
    jw_arena arena;
    const char *path;
    const char *damage;
    jw_span text;
    const char *next_opening[JW_COUNT(openings)]; /* Where each is next found; the text's end if nowhere. */
    const marker *excerpt;                        /* Set until a file with no opening has been read. */
    const char *excerpt_at;
};

static const char *find_marker(jw_span text, const marker *wanted) {
    enum { MAX_CONTEXT = 1024 };
    for (const char *found; (found = jw_span_find(text, wanted->text)); text.at = found + 1) {
        jw_span context = {found, found + JW_MIN(MAX_CONTEXT, text.end - found)};
        if (!wanted->context || jw_match(context, wanted->context, NULL, NULL, NULL))
            return found;
    }
    return text.end;
}

static size_t earliest_opening(const jw_importer *importer) {
    size_t earliest = 0;
    for (size_t i = 1; i < JW_COUNT(openings); i++)
        if (importer->next_opening[i] < importer->next_opening[earliest])
            earliest = i;
    return earliest;
}

static bool find_reports(jw_importer *importer) {
    for (size_t i = 0; i < JW_COUNT(openings); i++)
        importer->next_opening[i] = find_marker(importer->text, &openings[i]);
    if (importer->next_opening[earliest_opening(importer)] != importer->text.end)
        return true;
    for (const marker *each = excerpts; each < excerpts + JW_COUNT(excerpts) && !importer->excerpt; each++) {
        importer->excerpt_at = find_marker(importer->text, each);
        if (importer->excerpt_at != importer->text.end)
            importer->excerpt = each;
    }
    return importer->excerpt;
}

jw_error *jw_importer_open_bytes(jw_bytes bytes, const char *name, jw_importer **importer) {
    jw_importer *opened = calloc(1, sizeof *opened);
    if (!opened)
        return jw_fail_no_memory();
    opened->path = jw_arena_copy(&opened->arena, name);
    opened->text = jw_plain_text(&opened->arena, bytes);
    jw_error *error = jw_arena_check(&opened->arena);
    if (!error && !find_reports(opened))
        error = jw_fail(JW_ERROR_FORMAT,
                        "%s is of no kind that jaywalk reads. It reads cores, bundles, hs_err files, thread dumps, "
                        "javacores, OpenJ9's crash output and its own JSON.",
                        name);
    if (error)
        jw_importer_close(opened);
    else
        *importer = opened;
    return error;
}

jw_error *jw_importer_open(jw_input *input, jw_importer **importer) {
    jw_content content;
    jw_bytes bytes;
    JW_TRY(jw_input_map(input, MAX_TEXT_SIZE, &content, &bytes));
    JW_TRY(jw_importer_open_bytes(bytes, jw_input_path(input), importer));
    (*importer)->damage = content.damage;
    return NULL;
}

static jw_span line_before(jw_span text, const char *line, jw_span prefix) {
    jw_span before = {0};
    if (line > text.at)
        jw_next_line(&(jw_lines){{jw_line_start(text, line - 1), line}, prefix}, &before);
    return before;
}

/* NULL after the last. */
static const marker *next_report(jw_importer *importer, jw_report_text *report) {
    jw_span text = importer->text;
    const marker *found = importer->excerpt;
    if (found) {
        importer->excerpt = NULL;
        *report = (jw_report_text){.lines = {text, jw_learn_prefix(text, importer->excerpt_at)}};
        return found;
    }
    size_t index = earliest_opening(importer);
    const char *start = importer->next_opening[index];
    if (start == text.end)
        return NULL;
    importer->next_opening[index] = find_marker((jw_span){start + 1, text.end}, &openings[index]);
    jw_span prefix = jw_learn_prefix(text, start);
    *report = (jw_report_text){
        .lines = {{start, importer->next_opening[earliest_opening(importer)]}, prefix},
        .line_before = line_before(text, jw_line_start(text, start), prefix),
    };
    return &openings[index];
}

jw_error *jw_importer_next(jw_importer *importer, jw_snapshot **snapshot) {
    *snapshot = NULL;
    jw_report_text report;
    const marker *kind = next_report(importer, &report);
    if (!kind)
        return NULL;
    jw_snapshot *read = jw_snapshot_new(kind->source);
    if (!read)
        return jw_fail_no_memory();
    readers[kind->source](report, read);
    if (importer->damage && report.lines.rest.end == importer->text.end)
        jw_snapshot_warn(read, "the compressed file is damaged (%s); what came before that was read", importer->damage);
    jw_error *error = jw_snapshot_finish(read);
    if (error)
        jw_snapshot_free(read);
    else
        *snapshot = read;
    return error;
}

void jw_importer_close(jw_importer *importer) {
    if (!importer)
        return;
    jw_arena_free(&importer->arena);
    free(importer);
}
