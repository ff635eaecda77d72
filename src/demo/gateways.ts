export const addGateways: (root: string) => void = () => undefined;
