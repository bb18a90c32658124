<p>Don't { open</p>
<?php
namespace Leases;

use function Clock\now;

#[Entity]
final class Lease extends Base implements Countable
{
    public ?string $owner = null; # it's here

    public function __construct(private int $ttl, int $spare)
    {
        $this->class = Lease::class . "{$this->names["}"]}";
    }

    private static function &table(): array
    {
        $run = function () use ($x) {};
        return [<<<SQL
            function hidden() {
            SQL, 1];
    }
}

interface Clock
{
    public function now(): int;
}

function page() { // a comment ?>
  <b>it's }</b>
<?php }

it('ends', function () {
});
