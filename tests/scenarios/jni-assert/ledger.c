#include <assert.h>
#include <jni.h>

static volatile int balance = -1;

static void check_balance(void) {
    assert(balance >= 0);
}

JNIEXPORT void JNICALL Java_demo_Ledger_post(JNIEnv *env, jclass class, jstring text) {
    check_balance();
    balance++;
}
