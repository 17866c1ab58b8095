# The configuration that compose.yaml mounts. Each ${NAME} comes from compose.yaml or from deploy/.env.
mode: live
database: "${DATABASE_URL}"
listen: 0.0.0.0:8080
publicUrl: "${PAIDONCE_PUBLIC_URL}"
trustProxy: [172.29.80.2]
adminKey: "${PAIDONCE_ADMIN_KEY}"

# Replace this with your own accounts, and add your subscribers.
accounts:
  lagos: { provider: paystack, secretKey: "${PAYSTACK_SECRET_KEY}" }
