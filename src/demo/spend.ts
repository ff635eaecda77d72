export const addSpend: (root: string) => void = () => undefined;
