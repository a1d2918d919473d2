#include <jni.h>

static volatile jsize total;

static void measure_name(JNIEnv *env, jstring name) {
    total += (*env)->GetStringUTFLength(env, name);
}

JNIEXPORT void JNICALL Java_demo_Greeter_greet(JNIEnv *env, jclass class, jstring text) {
    measure_name(env, text);
    total++;
}
