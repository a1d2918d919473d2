/* Encodings, line prefixes, and finding the reports in a log. */
#include "fuzz/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_importer(data, size);
}
