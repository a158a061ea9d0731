// Checked mode, at the plugin boundary.
#ifndef GANTRY_PLUGIN_CHECKS_H
#define GANTRY_PLUGIN_CHECKS_H

// The pass of this name runs only in checked mode, after all others, and on a bundle's programs
// too. It is given no build options, and leaves a program that it has checked before as it is.
#define GANTRY_PASS_CHECKS "checks"

#endif  // GANTRY_PLUGIN_CHECKS_H
