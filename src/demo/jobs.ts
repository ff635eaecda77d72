export const addJobs: (root: string) => void = () => undefined;
