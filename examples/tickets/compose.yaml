# Secrets come from your environment, or from a git-ignored .env beside this file.
services:
  server:
    build: .
    restart: unless-stopped
    ports:
      - "127.0.0.1:3000:3000"
    environment:
      MCP_DATABASE: postgresql://mcp@database/mcp
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      MCP_OAUTH_ISSUER: ${MCP_OAUTH_ISSUER:?name the authorization server}
      MCP_OAUTH_AUDIENCE: ${MCP_OAUTH_AUDIENCE:?name the audience of its tokens}
      MCP_OAUTH_JWKS_URL: ${MCP_OAUTH_JWKS_URL:-}
      MCP_PUBLIC_URL: ${MCP_PUBLIC_URL:-}
      MCP_RATE_LIMIT: ${MCP_RATE_LIMIT:-}
      MCP_STATE_KEY: ${MCP_STATE_KEY:-}
    depends_on:
      database:
        condition: service_healthy

  database:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: mcp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=mcp"]
      interval: 5s
      start_period: 30s

volumes:
  database:
