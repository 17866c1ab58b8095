import { owner, pool } from "../wallet.js";

export const dynamic = "force-dynamic";

export default async function Wallet() {
  const { rows } = await pool.query("select balance from wallets where owner = $1", [owner]);
  return (
    <form action="/top-up" method="post">
      <h1>{`${rows[0]?.balance ?? 0} XOF`}</h1>
      <label>
        Amount <input name="amount" type="number" min="1" defaultValue="5000" />
      </label>
      <button>Top up with Wave</button>
    </form>
  );
}
