#include "base/file.h"

#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool jw_read_at(int fd, uint64_t offset, void *buffer, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool jw_write_at(int fd, uint64_t offset, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(fd, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

const char *jw_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool jw_is_same_file(const char *path, const char *other, int dash) {
    struct stat a, b;
    return stat(path, &a) == 0 && (jw_equals(other, "-") ? fstat(dash, &b) : stat(other, &b)) == 0 &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
