#include <jni.h>

static void run(JNIEnv *env, jobject task) {
    if (task)
        (*env)->CallVoidMethod(env, task, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, task), "run", "()V"));
}

JNIEXPORT void JNICALL Java_demo_Ports_shared(JNIEnv *env, jclass class, jobject task) {
    run(env, task);
}

JNIEXPORT void JNICALL Java_demo_Ports_narrow(JNIEnv *env, jobject self, jobject task) {
    run(env, task);
}

/* The caller removes the arguments, so those that are not used need not be declared. */
JNIEXPORT void JNICALL Java_demo_Ports_wide(JNIEnv *env, jobject self, jobject task) {
    run(env, task);
}
