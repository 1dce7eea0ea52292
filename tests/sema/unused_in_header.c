// RUN: %cfront -fsyntax-only -Wall -verify %s

#include "Inputs/static_functions.h"
// expected-warning@static_functions.h:1 {{unused function 'idle'}}
