/* Stands in for OpenJ9: built as libj9vm29.so, it has a thread that recurses until the stack is gone. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static volatile int depth = 1;

static int visit_tree(void);

static int visit_node(void) {
    return depth ? visit_tree() + depth : 0;
}

static int visit_tree(void) {
    return depth ? visit_node() + depth : 0;
}

static void *work(void *unused) {
    printf("%d\n", gettid());
    fflush(stdout);
    depth = visit_tree();
    return unused;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    return pthread_create(&thread, &attributes, work, NULL) || pthread_join(thread, NULL);
}
