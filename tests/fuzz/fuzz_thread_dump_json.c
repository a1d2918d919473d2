/* The reader of jcmd's JSON. */
#include "fuzz/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_importer(data, size);
}
