const first = <T,>(items: T[]) => items[0];

interface Props {
  render: <T>(item: T) => string;
}

export default function List({ render }: Props) {
  const onPick = useCallback(() => {
    pick(1 < 2);
  }, []);
  return (
    <ul title="it's {" // a comment
      onClick={function clicked() {}}>
      Don't close :) or see http://example.com
      {items.map((item) => <Row<Item> key={item} {...item} />)}
      <>{/* } */}</>
    </ul>
  );
}

export const Row = () => <li>
  (a
</li>;
