#include <jni.h>
#include <string.h>

static char record[256];
static char *volatile destination;
static volatile size_t size = sizeof record, copied;

static void copy_record(void) {
    memcpy(destination, record, size);
    copied += size;
}

JNIEXPORT void JNICALL Java_demo_Copier_copy(JNIEnv *env, jclass class, jstring text) {
    copy_record();
    copied++;
}
