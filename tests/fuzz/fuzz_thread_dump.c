/* The reader of thread dumps as text. */
#include "fuzz/text_reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_reader(jw_read_thread_dump, JW_SOURCE_THREAD_DUMP, data, size);
}
