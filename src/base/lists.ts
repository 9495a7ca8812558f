export const including = (list: string[], ...items: string[]): string[] => [...new Set([...list, ...items])];
export const without = (list: string[], item: string): string[] => list.filter((other) => other !== item);
export const omit = <T>(table: Record<string, T>, ...keys: string[]): Record<string, T> =>
  Object.fromEntries(Object.entries(table).filter(([key]) => !keys.includes(key)));
