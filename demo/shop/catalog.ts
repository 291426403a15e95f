export const PRODUCTS = [
  { id: 'mug', name: 'Stoneware mug', price: 18, blurb: 'Holds 350 ml of coffee' },
  { id: 'kettle', name: 'Gooseneck kettle', price: 64, blurb: 'For a slow, steady pour' },
  { id: 'dripper', name: 'Ceramic dripper', price: 26, blurb: 'Brews one or two cups' },
  { id: 'grinder', name: 'Hand grinder', price: 48, blurb: 'Steel burrs, 30 settings' },
  { id: 'beans', name: 'House beans', price: 14, blurb: '250 g of light coffee' },
  { id: 'carafe', name: 'Glass carafe', price: 22, blurb: 'Serves 600 ml' },
] as const;

export type Product = (typeof PRODUCTS)[number];
export type ProductId = Product['id'];

export function productById(id: string): Product {
  const product = PRODUCTS.find((candidate) => candidate.id === id);
  if (!product) throw new Error(`There is no product "${id}".`);
  return product;
}

export function findProducts(query: string): Product[] {
  const words = query.toLowerCase().split(/\s+/);
  return PRODUCTS.filter(({ name, blurb }) => words.every((word) => `${name} ${blurb}`.toLowerCase().includes(word)));
}
