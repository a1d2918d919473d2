/* Usage: tool_cfi_rows FILE
 * Reads hex addresses from standard input, and prints the .eh_frame row at each: "CFA-REGISTER+OFFSET COLUMN=RULE...",
 * with rules as `readelf --debug-dump=frames-interp` writes them. */
#include "native/cfi.h"
#include "target/files.h"

#include <inttypes.h>

static void print_rule(int column, const jw_rule *rule) {
    if (rule->kind == JW_RULE_AT_OFFSET || rule->kind == JW_RULE_IS_OFFSET)
        printf(" %d=%c%+" PRId64, column, rule->kind == JW_RULE_AT_OFFSET ? 'c' : 'v', rule->offset);
    else if (rule->kind == JW_RULE_AT_EXPRESSION || rule->kind == JW_RULE_IS_EXPRESSION)
        printf(" %d=%s", column, rule->kind == JW_RULE_AT_EXPRESSION ? "exp" : "vexp");
    else if (rule->kind == JW_RULE_REGISTER)
        printf(" %d=r%" PRIu32, column, rule->number);
    else if (rule->kind == JW_RULE_SAME)
        printf(" %d=s", column);
}

static void print_row(const jw_cfi_table *table, const jw_arch *arch, uint64_t address) {
    jw_fde fde;
    jw_cfi_row row;
    const char *problem = jw_cfi_find(table, address, &fde) ? jw_cfi_row_at(&fde, arch, address, &row) : "no FDE";
    if (problem) {
        puts(problem);
        return;
    }
    if (row.cfa.kind == JW_RULE_REGISTER)
        printf("%" PRIu32 "%+" PRId64, row.cfa.number, row.cfa_offset);
    else
        printf("exp");
    for (int column = 0; column < JW_MAX_REGISTERS; column++)
        print_rule(column, &row.registers[column]);
    putchar('\n');
}

int main(int count, char **arguments) {
    JW_CLEANUP(jw_arena_free) jw_arena arena = {0};
    jw_file file;
    jw_image image;
    if (count != 2 || !jw_file_open(&arena, arguments[1], &file) || !jw_image_open_file(&image, &arena, &file))
        return 2;
    jw_cfi_table table;
    jw_cfi_open_eh_frame(&table, &image);
    char line[32];
    while (fgets(line, sizeof line, stdin)) {
        print_row(&table, jw_arch_of_machine(image.header.e_machine), strtoull(line, NULL, 16));
        image.used.count = 0;
    }
    return 0;
}
