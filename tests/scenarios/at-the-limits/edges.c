/* A JNI function whose CFI says that it is a thread's root. */
#include <jni.h>

JNIEXPORT void JNICALL Java_demo_Edges_breakChain(JNIEnv *env, jclass edges, jint gaps) {
#ifdef __aarch64__
    __asm__ volatile(".cfi_undefined x30");
#else
    __asm__ volatile(".cfi_undefined rip");
#endif
    (*env)->CallStaticVoidMethod(env, edges, (*env)->GetStaticMethodID(env, edges, "descend", "(I)V"), gaps);
    __asm__ volatile(""); /* No tail call. */
}
