// Marks what the cooker's shared library exports.
#pragma once

#define KILN_PUBLIC __attribute__((visibility("default")))
