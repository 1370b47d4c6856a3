/* The socket. If its other end goes away, the application runs on. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "layer.h"

static pthread_mutex_t speaking = PTHREAD_MUTEX_INITIALIZER;
static int connection = -1;
static pid_t connected_by;

bool link_open(void) {
    pthread_mutex_lock(&speaking);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = getenv("MINDINSIGHT_VULKAN_SOCKET");
    if (connected_by != getpid() && path && strlen(path) < sizeof address.sun_path) {
        connected_by = getpid();
        strcpy(address.sun_path, path);
        connection = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
        if (connection >= 0 && connect(connection, (struct sockaddr *)&address, sizeof address)) {
            close(connection);
            connection = -1;
        }
    }
    bool is_open = connection >= 0;
    pthread_mutex_unlock(&speaking);
    return is_open;
}

/* Pads to whole words. */
void put(Bytes *message, const void *content, size_t size) {
    size_t whole = message->size + (size + 3) / 4 * 4;
    if (!size) return;
    if (!(message->bytes = realloc(message->bytes, whole))) abort();
    memset(message->bytes + whole - 4, 0, 4);
    memcpy(message->bytes + message->size, content, size);
    message->size = whole;
}

void put_word(Bytes *message, uint32_t word) { put(message, &word, sizeof word); }

static bool transfer(void *content, size_t size, bool is_sending) {
    for (uint8_t *rest = content; size && connection >= 0;) {
        ssize_t done = is_sending ? send(connection, rest, size, MSG_NOSIGNAL)
                                  : recv(connection, rest, size, 0);
        if (done > 0) {
            rest += done;
            size -= done;
        } else if (!done || errno != EINTR) {
            close(connection);
            connection = -1;
        }
    }
    return connection >= 0;
}

void send_message(enum Message type, Bytes message, Bytes *answer) {
    uint32_t header[2] = {type, (uint32_t)message.size}, size;
    pthread_mutex_lock(&speaking);
    bool is_sent = connected_by == getpid() && transfer(header, sizeof header, true) &&
                   transfer(message.bytes, message.size, true);
    if (is_sent && answer && transfer(&size, sizeof size, false)) {
        answer->bytes = allocated(size);
        answer->size = transfer(answer->bytes, size, false) ? size : 0;
    }
    pthread_mutex_unlock(&speaking);
    free(message.bytes);
}

void note(enum Note what, uint32_t pipeline) {
    Bytes message = {0};
    put(&message, (uint32_t[]){what, pipeline}, 8);
    send_message(NOTE, message, NULL);
}
