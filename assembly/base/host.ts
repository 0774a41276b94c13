/**
 * Reports that `bytes` could not be allocated. The host throws, which unwinds the core, and then rolls the journal
 * back.
 */
export declare function full(bytes: f64): void;

/** Reports that memory has grown, so that the host replaces its typed arrays, which growing detaches. */
export declare function grew(): void;
