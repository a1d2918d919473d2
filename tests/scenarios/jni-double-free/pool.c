#include <jni.h>
#include <stdlib.h>

static void *volatile buffer;
static volatile int released;

static void release_buffer(void) {
    free(buffer);
    released++;
}

JNIEXPORT void JNICALL Java_demo_Pool_close(JNIEnv *env, jclass class, jstring text) {
    buffer = malloc(40);
    while (released < 2)
        release_buffer();
}
