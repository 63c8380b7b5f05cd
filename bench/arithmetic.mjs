export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const range = (length) => Array.from({ length }, (_, index) => index);
