FROM node:24-slim
WORKDIR /app

COPY --chown=1000:1000 package*.json ./
RUN npm install --omit=dev --ignore-scripts && npm cache clean --force
COPY --chown=1000:1000 . .

USER 1000:1000
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:3000/health').then((r) => process.exit(r.ok ? 0 : 1))"]
CMD ["node", "bin/server.js", "--http", "--port", "3000", "--bind", "0.0.0.0"]
