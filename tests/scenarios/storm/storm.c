#include <jni.h>
#include <stdlib.h>

static void write_nowhere(volatile int *nowhere) {
    *nowhere = 1;
}

static void give_up(void) {
    abort();
}

static int descend(int depth) {
    volatile char ballast[200];
    ballast[0] = (char)depth;
    return depth < 0 ? 0 : descend(depth + 1) + ballast[0];
}

JNIEXPORT void JNICALL Java_demo_Storm_fault(JNIEnv *env, jclass class) {
    write_nowhere(NULL);
}

JNIEXPORT void JNICALL Java_demo_Storm_abort(JNIEnv *env, jclass class) {
    give_up();
}

JNIEXPORT jint JNICALL Java_demo_Storm_overflow(JNIEnv *env, jclass class) {
    return descend(0);
}
