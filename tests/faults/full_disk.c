// Preloaded into a server, to make one folder's disk look full. Linux only.
//
// While $FULL_DISK_SWITCH is a symbolic link, writes and new folders under its target fail with ENOSPC,
// some writes after storing half of their bytes. Each refusal adds a byte to $FULL_DISK_TALLY.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// The file is named by `path` or, if that is NULL, by `descriptor`.
static int is_full(const char *path, int descriptor) {
    const char *link = getenv("FULL_DISK_SWITCH");
    char folder[PATH_MAX], file[PATH_MAX] = {0}, entry[32];
    int saved = errno;
    ssize_t length = link ? readlink(link, folder, sizeof folder) : -1;
    if (length > 0 && !path) {
        snprintf(entry, sizeof entry, "/proc/self/fd/%d", descriptor);
        path = readlink(entry, file, sizeof file - 1) > 0 ? file : "";
    }
    errno = saved;
    return length > 0 && strncmp(path, folder, length) == 0;
}

static int refuse(void) {
    int tally = open(getenv("FULL_DISK_TALLY"), O_WRONLY | O_APPEND | O_CLOEXEC);
    syscall(SYS_write, tally, "x", 1);
    close(tally);
    errno = ENOSPC;
    return -1;
}

// How many bytes there is room for, or -1.
static ssize_t room_for(int descriptor, size_t size) {
    static atomic_uint writes;
    if (!is_full(NULL, descriptor)) return size;
    return size > 1 && writes++ % 3 == 0 ? (ssize_t)size / 2 : refuse();
}

ssize_t write(int descriptor, const void *data, size_t size) {
    ssize_t room = room_for(descriptor, size);
    return room < 0 ? -1 : syscall(SYS_write, descriptor, data, room);
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t offset) {
    ssize_t room = room_for(descriptor, size);
    return room < 0 ? -1 : syscall(SYS_pwrite64, descriptor, data, room, offset);
}

ssize_t pwrite(int descriptor, const void *data, size_t size, off_t offset) {
    return pwrite64(descriptor, data, size, offset);
}

int mkdir(const char *path, mode_t mode) {
    return is_full(path, -1) ? refuse() : mkdirat(AT_FDCWD, path, mode);
}
