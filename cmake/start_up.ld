/* Registering an op calls one of these for each of its traits. Left beside their callers, they would
   have every start map pages from all over the code. */
SECTIONS {
  .text.registration : { *(.text._ZNSt3any*) }
} INSERT BEFORE .text;
