/*
 * What the system calls of one attempt cost, with nothing around them: floor FOLDER FILES BYTES.
 * Each file has an input of BYTES, six folders deep, and five small outputs. Times are CPU microseconds a file.
 */
#define _GNU_SOURCE
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define DEEPEST "usr/share/doc/html/en/reference"
#define OUTPUTS 5

enum step { INPUT, WRITE, SCAN, READ, DELETE, STEPS };
static const char *const NAMES[STEPS] = {"write the input", "write five outputs", "look through the directory",
                                         "read the outputs", "delete all six"};
static double spent[STEPS];
static double mark;
static char *bytes;

static int must(long result, const char *what) {
    if (result < 0) err(1, "%s", what);
    return (int) result;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static void charge(enum step step) {
    double before = mark;
    mark = now();
    spent[step] += mark - before;
}

/* Part 0 is the input. */
static const char *path_of(int file, int part) {
    static char path[100];
    snprintf(path, sizeof path, DEEPEST "/%d.%d", file, part);
    return path;
}

static void write_file(const char *path, size_t size) {
    int fd = must(open(path, O_WRONLY | O_CREAT | O_EXCL, 0666), path);
    must(write(fd, bytes, size), path);
    close(fd);
}

/* Makes the folders down to the deepest, or looks at each. */
static void each_folder(int make) {
    char path[] = DEEPEST "/";
    struct stat status;
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        must(make ? mkdir(path, 0777) : lstat(path, &status), path);
        *slash = '/';
    }
}

static void scan(void) {
    struct stat status;
    each_folder(0);
    DIR *folder = opendir(DEEPEST);
    if (!folder) err(1, DEEPEST);
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (entry->d_name[0] != '.') must(fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW), "stat");
    }
    closedir(folder);
}

static void attempt(int file, size_t size) {
    char output[64];
    write_file(path_of(file, 0), size);
    must(utimensat(AT_FDCWD, path_of(file, 0), NULL, 0), "utimensat");
    charge(INPUT);
    for (int part = 1; part <= OUTPUTS; part++) write_file(path_of(file, part), sizeof output);
    charge(WRITE);
    scan();
    charge(SCAN);
    for (int part = 1; part <= OUTPUTS; part++) {
        int fd = must(open(path_of(file, part), O_RDONLY | O_NOATIME), "open");
        must(read(fd, output, sizeof output), "read");
        close(fd);
    }
    charge(READ);
    for (int part = 0; part <= OUTPUTS; part++) must(unlink(path_of(file, part)), "unlink");
    charge(DELETE);
}

static double start_shells(int count) {
    char *argv[] = {"sh", "-c", ":", NULL};
    struct rusage used;
    double start = now();
    for (int i = 0; i < count; i++) {
        pid_t pid;
        if (posix_spawn(&pid, "/bin/sh", NULL, NULL, argv, environ) != 0) errx(1, "cannot start sh");
        must(waitpid(pid, NULL, 0), "waitpid");
    }
    getrusage(RUSAGE_CHILDREN, &used);
    return now() - start + (used.ru_utime.tv_sec + used.ru_stime.tv_sec) * 1e6 + used.ru_utime.tv_usec + used.ru_stime.tv_usec;
}

int main(int count, char **arguments) {
    if (count != 4) errx(2, "usage: floor FOLDER FILES BYTES");
    int files = atoi(arguments[2]);
    size_t size = (size_t) atol(arguments[3]);
    if (!(bytes = calloc(size + 64, 1))) err(1, "calloc");
    must(chdir(arguments[1]), arguments[1]);
    each_folder(1);
    mark = now();
    for (int file = 0; file < files; file++) attempt(file, size);
    for (int step = 0; step < STEPS; step++) printf("%-28s %5.0f us\n", NAMES[step], spent[step] / files);
    printf("%-28s %5.0f us\n", "start a shell", start_shells(files / 10) / (files / 10));
    return 0;
}
