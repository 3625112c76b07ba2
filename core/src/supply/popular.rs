//! Well-known packages, listed by a model from general knowledge. Honest neighbours of a popular name, such as
//! `preact`, are listed too, so that they raise nothing.

use super::package::Ecosystem;

pub fn names(ecosystem: Ecosystem) -> impl Iterator<Item = &'static str> {
    let list = match ecosystem {
        Ecosystem::Npm => NPM,
        Ecosystem::Python => PYTHON,
        Ecosystem::Cargo => CARGO,
        Ecosystem::Go => GO,
    };
    crate::scan::words(list)
}

const NPM: &str = "
    @angular/cli @angular/core @anthropic-ai/sdk @babel/cli @babel/core @babel/preset-env @biomejs/biome
    @emotion/react @modelcontextprotocol/sdk @mui/material @nestjs/common @nestjs/core @playwright/test
    @prisma/client @reduxjs/toolkit @supabase/supabase-js @tanstack/react-query @testing-library/react @types/express
    @types/jest @types/lodash @types/node @types/react @types/react-dom @typescript-eslint/eslint-plugin
    @typescript-eslint/parser @vitejs/plugin-react ajv angular astro async autoprefixer aws-sdk axios babel-cli
    babel-loader bcrypt bcryptjs better-sqlite3 bluebird body-parser bootstrap canvas chai chalk chart.js cheerio
    chokidar classnames clsx color colord colors commander compression concurrently cookie cookie-parser cookies
    core-js cors create-next-app create-react-app create-vite create-vue cross-env cross-fetch cross-spawn crypto-js
    cypress date-fns dayjs debug discord.js dotenv drizzle-orm electron enquirer esbuild eslint ethers execa express
    fast-glob fastify firebase framer-motion fs-extra gaxios glob globby got graphql grunt gulp handlebars helmet
    hono http-server husky immer inquirer ioredis jasmine jest joi jquery js-yaml jsdom jsonwebtoken karma knex koa
    langchain left-pad lerna less lint-staged lodash lodash-es lucide-react luxon markdown-it marked minimatch
    minimist mkdirp mobx mocha moment mongodb mongoose morgan mssql multer mustache mysql mysql2 nanoid next
    node-fetch nodemailer nodemon nuxt openai ora oxlint parcel passport picocolors pinia pino playwright pnpm
    postcss preact prettier prisma prompts prop-types puppeteer ramda react react-dnd react-dom react-hook-form
    react-icons react-native react-redux react-router react-router-dom react-scripts react-select redis redux request
    rimraf rollup rxjs sass semver sequelize serve server sharp shelljs sinon socket.io socket.io-client solid-js
    sqlite sqlite3 stripe styled-components stylelint stylus superagent supertest svelte tailwind-merge tailwindcss
    three ts-jest ts-node tslib tslint tsup tsx turbo typeorm typescript ulid underscore undici uuid validator vite
    vitest vue vue-router vuex web3 webpack webpack-cli webpack-dev-server winston ws xml2js yaml yargs yarn yup zod
    zustand";

const PYTHON: &str = "
    aiohttp alembic ansible anthropic arrow asyncpg attrs awscli bcrypt beautifulsoup4 black bokeh boto boto3
    botocore build cattrs cchardet celery certifi cffi chardet charset-normalizer click colorama coverage
    cryptography cython dataset datasets django djangorestframework docker faker fastai fastapi filelock flake8 flask
    flask-cors google-auth gradio grequests grpcio gunicorn hatch hatchling httpcore httpie httpx huggingface-hub
    hypothesis idna ijson ipython isort jellyfish jinja2 jsonschema jupyter jupyterlab keras kubernetes langchain
    langgraph lightgbm loguru lxml markdown markupsafe matplotlib mkdocs mock moto mypy networkx nltk notebook nox
    numba numpy openai opencv-python openpyxl orjson packaging pandas paramiko pillow pip pipx playwright plotly
    poetry polars pre-commit protobuf psutil psycopg psycopg-binary psycopg2 psycopg2-binary pyaml pyarrow
    pycryptodome pycryptodomex pydantic pydantic-settings pygments pyjwt pylint pymongo pymssql pymysql pyopenssl
    pyright pytest pytest-asyncio pytest-cov pytest-mock pytest-xdist python-dateutil python-dotenv python-multipart
    pytz pyyaml redis regex requests rich ruff s3transfer scapy scikit-image scikit-learn scipy scrapy seaborn
    selenium sentry-sdk setuptools simplejson simpy six spacy sphinx sqlalchemy sqlparse starlette statsmodels
    streamlit structlog sympy tabulate tenacity tensorflow termcolor tiktoken tokenizers toml tomli tomlkit torch
    torchaudio torchvision tornado tox tqdm transformers twine typer typing-extensions tzdata ujson unicorn urllib3
    uvicorn virtualenv websockets werkzeug wheel xgboost";

const CARGO: &str = "
    actix-web anyhow async-std async-trait axum base32 base58 base64 bevy bincode bindgen bitflags blake2 blake3
    byteorder bytes cargo-audit cargo-deny cargo-edit cargo-nextest cargo-watch cbindgen chrono clap colored console
    criterion crossbeam crossterm csv dashmap diesel dirs dotenv dotenvy env_logger eyre flate2 futures futures-util
    glob hashbrown hex http hyper image indexmap indicatif insta itertools jiff lazy_static libc log memchr nix nom
    num-traits once_cell openssl parking_lot proc-macro2 proptest prost pyo3 quote rand rand_core ratatui rayon redis
    regex reqwest ring ripgrep rocket rusqlite rust_decimal rustls semver serde serde_derive serde_json serde_json5
    serde_with serde_yaml sha1 sha2 sha3 smallvec sqlx structopt strum syn tauri tempfile thiserror time tokio
    tokio-stream tokio-util toml tonic tower tower-http tracing tracing-subscriber ulid url uuid walkdir warp
    wasm-bindgen zstd";

const GO: &str = "
    github.com/BurntSushi/toml github.com/aws/aws-sdk-go github.com/aws/aws-sdk-go-v2 github.com/boltdb/bolt
    github.com/charmbracelet/bubbletea github.com/charmbracelet/lipgloss github.com/fatih/color
    github.com/fsnotify/fsnotify github.com/gin-gonic/gin github.com/go-chi/chi github.com/go-git/go-git
    github.com/go-playground/validator github.com/go-sql-driver/mysql github.com/gofiber/fiber
    github.com/golang-jwt/jwt github.com/golang/mock github.com/golang/protobuf github.com/golangci/golangci-lint
    github.com/google/go-cmp github.com/google/uuid github.com/gorilla/mux github.com/gorilla/websocket
    github.com/jackc/pgx github.com/jmoiron/sqlx github.com/joho/godotenv github.com/labstack/echo github.com/lib/pq
    github.com/mattn/go-sqlite3 github.com/onsi/ginkgo github.com/onsi/gomega github.com/pkg/errors
    github.com/prometheus/client_golang github.com/redis/go-redis github.com/rs/zerolog github.com/shopspring/decimal
    github.com/sirupsen/logrus github.com/spf13/cobra github.com/spf13/pflag github.com/spf13/viper
    github.com/stretchr/testify github.com/urfave/cli go.mongodb.org/mongo-driver go.opentelemetry.io/otel
    go.uber.org/zap golang.org/x google.golang.org/grpc google.golang.org/protobuf gorm.io/gorm k8s.io/client-go";
