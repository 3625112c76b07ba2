SELECT id, email FROM users WHERE created_at > '2026-01-01' ORDER BY created_at DESC LIMIT 20;
SELECT status, COUNT(*) AS orders, SUM(total) AS revenue FROM orders GROUP BY status HAVING COUNT(*) > 10;
SELECT u.name, COUNT(o.id) FROM users u LEFT JOIN orders o ON o.user_id = u.id GROUP BY u.name ORDER BY 2 DESC;
WITH monthly AS (SELECT date_trunc('month', paid_at) AS month, SUM(total) AS revenue FROM orders GROUP BY 1) SELECT month, revenue - LAG(revenue) OVER (ORDER BY month) FROM monthly;
SELECT name FROM products p WHERE NOT EXISTS (SELECT 1 FROM order_items i WHERE i.product_id = p.id);
SELECT table_name FROM information_schema.tables WHERE table_schema = 'public';
SELECT CASE WHEN total > 100 THEN 'large' ELSE 'small' END AS size, AVG(total) FROM orders GROUP BY 1;
UPDATE users SET email = lower(email) WHERE id = 7;
