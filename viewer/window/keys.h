/* The keys. One table gives their actions and the guide. */
#ifndef FEMVIEW_WINDOW_KEYS_H
#define FEMVIEW_WINDOW_KEYS_H

#include "window/player.h"

/* Keys that type nothing, as control characters. */
#define KEY_LEFT "\x01"
#define KEY_RIGHT "\x02"
#define KEY_HOME "\x03"
#define KEY_END "\x04"
#define KEY_PAGE_UP "\x05"
#define KEY_PAGE_DOWN "\x06"
#define KEY_ESCAPE "\x1b"

typedef struct {
    int which;   /* the place of the key in its row's `keys` */
    double x, y; /* of the mouse [pixels] */
} key_press;

typedef struct {
    const char *label, *help;
    const char *keys; /* empty for a row about the mouse */
    void (*act)(player_state *player, key_press press);
    bool live_only;
} key_row;

extern const key_row KEY_ROWS[];
extern const size_t KEY_ROW_COUNT;

/* Whether the character has an action. */
bool keys_has(char key);

void keys_press(player_state *player, char key, double x, double y);

#endif
