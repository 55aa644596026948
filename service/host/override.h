/* Puts an override into force, and ends it on time. It does not outlive the service. */
#pragma once

/* Call when a writer has changed Snapshot.override. */
void override_apply(void);
