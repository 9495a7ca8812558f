export const including = (list: string[], ...items: string[]): string[] => [...new Set([...list, ...items])];
export const without = (list: string[], item: string): string[] => list.filter((other) => other !== item);
