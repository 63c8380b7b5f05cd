// Every msgpack extension stands for an unknown value. This one holds a map of refinements.
export const REFINED_UNKNOWN = 12;

/** The map's keys are the places in this list, counted from 1. The first holds "is null", the opposite of ours. */
export const REFINEMENT_KEYS = ["notNull", "prefix", "lower", "upper", "minLength", "maxLength"] as const;
