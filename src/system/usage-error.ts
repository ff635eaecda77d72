/** Something that the operator can put right. It ends the program with one line, and no stack trace. */
export class UsageError extends Error {}
