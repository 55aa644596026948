/* The part of set and unset that goes to the store of secrets, and not to the config. */
#pragma once

#include "config/edit.h"
#include "service/secrets/store.h"

typedef struct {
    Secrets secrets; /* as they will be */
    size_t count;    /* of the keys that were given */
    bool differs;
} SecretChanges;

/* Takes the secrets out of `changes`, and reads each value that is "-". Adds a line to `notes` for
   each that changes. False, with a line in `errors` that never quotes a value, if one is wrong. */
bool secret_changes_take(SecretChanges *taken, const char *config_path, ConfigChange *changes,
                         size_t *count, Text *notes, Text *errors);
