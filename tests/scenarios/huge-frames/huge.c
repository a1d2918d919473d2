#include <jni.h>

JNIEXPORT void JNICALL Java_demo_Huge_spin(JNIEnv *env, jclass huge, jint mebibytes) {
    volatile char room[(size_t)mebibytes << 20];
    for (room[0] = 1; room[0];)
        continue;
}
