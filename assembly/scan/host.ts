/** The host throws. */
export declare function tooManyNames(): void;
