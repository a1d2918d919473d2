#include "pack/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

jw_error *jw_make_bundle_folder(const char *folder) {
    JW_CLEANUP(jw_arena_free) jw_arena scratch = {0};
    for (const char *slash = folder; *slash && (slash = strchr(slash + 1, '/')) && slash[1];)
        mkdir(jw_arena_copy_bytes(&scratch, folder, (size_t)(slash - folder)), 0755);
    if ((mkdir(folder, 0700) && errno != EEXIST) || access(jw_arena_format(&scratch, "%s/.", folder), W_OK))
        return jw_fail_errno(errno, "name another folder with --dir, since '%s' cannot take bundles", folder);
    return NULL;
}

const char *jw_new_bundle_path(jw_arena *arena, const char *folder, int pid) {
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *stem = jw_arena_format(arena, "%s/jaywalk-%d-%s", folder, pid, stamp);
    const char *path = jw_arena_format(arena, "%s.tar.gz", stem);
    for (int number = 2; access(path, F_OK) == 0; number++)
        path = jw_arena_format(arena, "%s-%d.tar.gz", stem, number);
    return path;
}
